"""Bare-metal Cortex-M build; `pio run -t upload` runs the image on QEMU.

Like ststm32 without a framework, it sets -Os and no FPU flags, and hands the
CPU to the assembler through ASFLAGS only, so flag mistakes show up here too.
"""

from pathlib import Path

from SCons.Script import AlwaysBuild, Default, DefaultEnvironment

env = DefaultEnvironment()
board = env.BoardConfig()
startup = Path(env.PioPlatform().get_dir(), "startup")
cpu = [f"-mcpu={board.get('build.cpu')}", "-mthumb"]
memory = {
    "FLASH_START": board.get("build.flash_origin"),
    "FLASH_BYTES": board.get("upload.maximum_size"),
    "RAM_BYTES": board.get("upload.maximum_ram_size"),
}

programs = {"CC": "gcc", "CXX": "g++", "AS": "as", "AR": "gcc-ar", "RANLIB": "gcc-ranlib", "SIZETOOL": "size"}
for variable, program in programs.items():
    env[variable] = "arm-none-eabi-" + program
env["PROGNAME"], env["PROGSUFFIX"] = "firmware", ".elf"
env["SIZECHECKCMD"] = "$SIZETOOL -A -d $SOURCES"
env["SIZEPROGREGEXP"] = r"^\.(?:text|ARM\.exidx|data)\s+(\d+)"
env["SIZEDATAREGEXP"] = r"^\.(?:data|bss)\s+(\d+)"

env.Append(ASFLAGS=cpu, CCFLAGS=[*cpu, "-Os", "-Wall", "-ffunction-sections", "-fdata-sections"])
env.Append(CXXFLAGS=["-fno-exceptions", "-fno-rtti"])
env.Append(LINKFLAGS=[*cpu, "-nostartfiles", "--specs=nano.specs", "--specs=rdimon.specs", "-Wl,--gc-sections"])
env.Append(LINKFLAGS=["-Wl,-u,_printf_float"])
env.Append(LINKFLAGS=[f"-Wl,--defsym={name}={value}" for name, value in memory.items()])
# Listed after the --defsym options, whose values the script uses.
env.Append(LINKFLAGS=["-Wl,-T,qemu.ld"], LIBPATH=[str(startup)], LIBS=["m"])

env.BuildSources("$BUILD_DIR/startup", str(startup))
firmware = env.BuildProgram()

emulate = (
    f"qemu-system-arm -M {board.get('build.qemu_machine')} -display none -monitor none"
    " -serial null -semihosting -kernel $SOURCE"
)
AlwaysBuild(env.Alias("upload", firmware, env.VerboseAction(emulate, "Running $SOURCE on QEMU")))
Default(firmware)
