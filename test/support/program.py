"""Runs a few lines of C or C++ against generated code on the host, as an application would."""

from support.image import SANITIZE
from support.toolchain import STRICT, call, sources


def run_main(folder, body, cplusplus=False):
    """The lines that `body`, as the body of main(), prints. `folder` is the one given to `toolchain.generate`."""
    compiler, standard, main = ("g++", "c++11", "main.cpp") if cplusplus else ("gcc", "c99", "main.c")
    headers = "".join(f"#include <{header}.h>\n" for header in ("tinyengine", "math", "stdio", "string"))
    (folder / main).write_text(f"{headers}int main(void)\n{{\n{body}\nreturn 0;\n}}\n")
    flags = [*STRICT, *SANITIZE, "-Iout"]
    if not (folder / "models.o").exists():
        call("gcc", "-std=c99", *flags, "-r", "-nostdlib", *sources(folder), "-o", "models.o", cwd=folder)
    call(compiler, f"-std={standard}", "-pedantic", *flags, main, "models.o", "-lm", "-o", "main", cwd=folder)
    return call(folder / "main").splitlines()


def evaluate(folder, *expressions):
    """The values of numeric C expressions."""
    body = "\n".join(f'printf("%.17g\\n", (double)({expression}));' for expression in expressions)
    return [float(line) for line in run_main(folder, body)]


def c_values(array):
    """The elements of an integer array as a C initialiser."""
    return f"{{{', '.join(map(str, array.ravel()))}}}"
