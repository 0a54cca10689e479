def pytest_addoption(parser):
    parser.addoption("--rewrite-baseline", action="store_true", help="record the present speed as the baseline")
