"""PlatformIO finds and builds the user's CMSIS-NN, for which the stand-in serves."""

import json
import shutil
import subprocess

from integration.project import F405, HOST, REPOSITORY

STAND_IN = REPOSITORY / "test/cmsis_nn/stand_in"
BACKEND = "backend=cmsis-nn"


def like_upstream(folder):
    """No manifest, and tests and examples that do not compile as firmware."""
    shutil.copytree(STAND_IN, folder)
    for name in ("Tests", "Examples"):
        (folder / name).mkdir()
        (folder / name / "main.c").write_text("#error not firmware\n")
    return folder


def write_old_headers(project, folder):
    project.write(f"{folder}/arm_nnfunctions.h", "#error an old header\n")


def library_commands(project):
    project.pio("run", "--target", "compiledb")
    entries = json.loads((project.folder / "compile_commands.json").read_text())
    return [entry["command"].split() for entry in entries if "tinyengine_cmsis_nn" in entry["output"].split("/")]


def test_git_dependency_wins_over_old_headers(project, tmp_path):
    origin = like_upstream(tmp_path / "CMSIS-NN")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Release"], ["tag", "v7.0.0"]):
        subprocess.run(["git", *identity, *command], cwd=origin, check=True)
    write_old_headers(project, "framework")
    settings = F405 | {"lib_deps": f"symlink://{REPOSITORY}\ngit+file://{origin}#v7.0.0", "build_flags": "-Iframework"}
    expected = project.with_one_model(settings, custom_tinyengine_options=BACKEND)
    output = project.run()
    assert expected in output
    assert "using the CMSIS-NN in" in output
    assert "note: link" not in output
    assert "on cortex-m4: passed" in project.pio("run", "--target", "validate")


def test_dependency_does_not_break_the_native_backend(project, tmp_path):
    linked = like_upstream(tmp_path / "upstream")  # met after this library, where the other tests' copies come before
    (linked / "library.json").write_text('{"name": "upstream", "version": "7.0.0"}')  # symlink:// insists on one
    expected = project.with_one_model(lib_deps=f"symlink://{REPOSITORY}\nsymlink://{linked}")
    assert expected in project.run()


def test_copy_in_lib_gets_sound_flags(project):
    like_upstream(project.folder / "lib/CMSIS-NN")
    flags = "-fno-builtin -ffreestanding -mfloat-abi=softfp"
    project.with_one_model(F405, custom_tinyengine_options=BACKEND, build_flags=flags)
    commands = library_commands(project)
    assert commands
    for command in commands:
        assert not {"-fno-builtin", "-ffreestanding"} & set(command)
        assert [flag for flag in command if flag.startswith("-mfloat-abi")] == ["-mfloat-abi=softfp"]
        assert [flag for flag in command if flag.startswith("-O")][-1] == "-O2"


def test_named_folder_is_checked_on_every_build(project):
    library = like_upstream(project.folder / "vendor/nn")
    expected = project.with_one_model(HOST, custom_tinyengine_options=f"{BACKEND}\ncmsis_nn=vendor/nn")
    assert expected in project.run()
    shutil.rmtree(library / "Source")
    assert "headers but not its code" in project.pio("run", succeeds=False)


def test_what_zephyr_builds_is_not_built_again(project):
    module = shutil.copytree(STAND_IN, project.folder / "module")
    (module / "Source").rename(module / "code")
    (module / "Source/ConvolutionFunctions").mkdir(parents=True)
    for path in (module / "code").rglob("*.c"):
        path.rename(module / "Source/ConvolutionFunctions" / path.name)
    project.with_one_model(custom_tinyengine_options=BACKEND, build_flags="-Imodule/Include")
    assert library_commands(project)
    project.write(".pio/build/app/zephyr/.config", "CONFIG_CMSIS_NN=y\nCONFIG_CMSIS_NN_CONVOLUTION=y\n")
    assert not library_commands(project)


def test_missing_and_unusable_copies_are_explained(project):
    project.with_one_model(custom_tinyengine_options=BACKEND, build_flags="-Iframework")
    output = project.pio("run", succeeds=False)
    assert "it is not in lib_deps or lib/" in output
    assert "CMSIS-NN.git#v7.0.0" in output

    write_old_headers(project, "framework")
    shutil.copytree(STAND_IN / "Include", project.folder / "lib/headers/Include")
    output = project.pio("run", succeeds=False)
    assert "framework is older than CMSIS-NN 7" in output
    assert "headers has CMSIS-NN's headers but not its code" in output
    assert "CMSIS-NN.git#v7.0.0" in output


def test_single_rounding_is_refused(project):
    project.with_one_model(custom_tinyengine_options=BACKEND, build_flags="-DCMSIS_NN_USE_SINGLE_ROUNDING")
    assert "Drop it from build_flags" in project.pio("run", succeeds=False)


def test_build_unflags_keeps_the_library_small(project):
    like_upstream(project.folder / "lib/CMSIS-NN")
    project.with_one_model(F405, custom_tinyengine_options=BACKEND, build_unflags="-O2")
    levels = {flag for command in library_commands(project) for flag in command if flag.startswith("-O")}
    assert levels == {"-Os"}
