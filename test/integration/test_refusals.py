"""Bad input stops the build with its cause. Project.pio checks that no traceback comes with it."""

from integration.project import F405


def test_failed_build_leaves_no_old_code_and_recovers(project):
    expected = project.with_one_model()
    project.pio("run")
    model = (project.folder / "net.tflite").read_bytes()

    project.write("net.tflite", model[:200])
    output = project.pio("run", succeeds=False)
    assert "net.tflite" in output
    assert "Linking" not in output
    assert not project.generated().exists()

    project.write("net.tflite", model)
    assert expected in project.run()


def test_missing_model_only_warns_an_editor(project):
    project.with_one_model(custom_tinyengine_model="absent.tflite")

    assert "absent.tflite" in project.pio("run", "--target", "compiledb")
    assert "main.c" in (project.folder / "compile_commands.json").read_text()


def test_model_must_fit_the_board(project):
    project.with_one_model(F405, **{"board_upload.maximum_ram_size": "600"})

    output = project.pio("run", succeeds=False)

    assert "RAM" in output.partition("LDF Modes")[2]
    assert "Compiling" not in output


def test_misspelt_setting_is_not_ignored(project):
    project.with_one_model(custom_tinyengine_option="ram=48K")

    assert "Did you mean custom_tinyengine_options?" in project.pio("run", succeeds=False)
