"""All the source files of a build."""

from collections.abc import Sequence

from tinyengine_pio.emitter.arenas import shared_arena_files
from tinyengine_pio.emitter.compat import compat_files
from tinyengine_pio.emitter.compiled import CompiledModel
from tinyengine_pio.emitter.model_header import model_header
from tinyengine_pio.emitter.model_source import model_source
from tinyengine_pio.emitter.runtime_files import PUBLIC_HEADERS, runtime_files
from tinyengine_pio.emitter.sections import with_functions_in
from tinyengine_pio.emitter.templates import render


def source_files(models: Sequence[CompiledModel]) -> dict[str, str]:
    files = {"tinyengine_models.h": render("models.h.j2", names=[model.options.name for model in models])}
    routines, checks = {}, {}
    for model in models:
        source = model_source(model)
        files[f"te_{model.options.name}.h"] = model_header(model, source.prototypes)
        files[f"te_{model.options.name}.c"] = source.text
        routines.update(source.routines)
        checks.update({section.check: section for section in source.checked_sections})
    files |= shared_arena_files(models) | compat_files(models)
    code, target = models[0].options.sections.get("code"), models[0].plan.target
    if routines:
        files["tinyengine_kernels.S"] = render("kernels.S.j2", routines=routines, target=target, section=code)
    if checks:
        files["tinyengine_section_checks.S"] = render("section_checks.S.j2", sections=checks.values())
    for name, text in runtime_files(files.values()).items():
        files[name] = with_functions_in(code, text) if code and name not in PUBLIC_HEADERS else text
    return files
