"""The tinyengine compiler. Its public surface is the command line; these modules are internal."""
