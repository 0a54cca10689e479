"""The emulator, and the profile command."""
