"""Routines for cores with the DSP extension, where SMLAD does two multiply-accumulates a cycle."""
