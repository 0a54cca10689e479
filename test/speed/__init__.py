"""Guards the speed of generated code. `pytest test/speed --rewrite-baseline` records the present figures."""
