"""What the compiler is told about a board."""

import pytest

from tinyengine_pio.adapters.platformio import board_flags


def test_figures_come_from_the_board():
    board = {
        "build.cpu": "cortex-m7",
        "build.f_cpu": "216000000L",
        "upload.maximum_ram_size": 327680,
        "upload.maximum_size": "1048576",
    }
    assert board_flags(board) == [
        "--cpu=cortex-m7",
        "--board-ram=327680",
        "--board-flash=1048576",
        "--clock-hz=216000000",
    ]


@pytest.mark.parametrize(
    ("board", "cpu"),
    [
        ({}, "host"),
        ({"build.cpu": "cortex-a7"}, "host"),
        ({"build.cpu": "cortex-m33+nodsp"}, "host"),
        ({"build.cpu": "cortex-m0+"}, "cortex-m0plus"),
        ({"build.cpu": "cortex-m4", "build.f_cpu": "SystemCoreClock", "upload.maximum_size": 0}, "cortex-m4"),
    ],
)
def test_what_is_not_known_is_not_guessed(board, cpu):
    assert board_flags(board) == [f"--cpu={cpu}"]
