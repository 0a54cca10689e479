"""Front ends for build systems. They load in the build system's Python: standard library only, and Python 3.9."""
