"""Tests of the option `detection`."""
