"""Compiles the hot modules with mypyc. It runs only with HATCH_BUILD_HOOKS_ENABLE=1, as `dev.py wheel` sets it."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

DIRECT_CALLS = ("-fno-semantic-interposition", "-fno-plt")  # to our own functions, and to Python's


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        from mypyc.build import mypycify
        from setuptools import Distribution

        root, self.scratch = Path(self.root), Path(tempfile.mkdtemp())
        compiled, plain = (
            {path for pattern in self.config[key] for path in root.glob(pattern)} for key in ("compile", "except")
        )
        modules = sorted(str(path.relative_to(root)) for path in compiled - plain)
        extensions = mypycify(
            [f"--cache-dir={self.scratch / 'cache'}", *modules],
            opt_level=os.environ.get("MYPYC_OPT_LEVEL", "2"),
            debug_level="0",
            group_name="yamlcheck.compiled",
            target_dir=str(self.scratch / "c"),
        )
        for extension in extensions if sys.platform == "linux" else ():
            extension.extra_compile_args = [*extension.extra_compile_args, *DIRECT_CALLS]
        build = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
        build.build_lib, build.build_temp = str(self.scratch / "lib"), str(self.scratch / "objects")
        build.parallel = os.cpu_count()
        build.ensure_finalized()
        build.run()
        build_data.update(pure_python=False, infer_tag=True)
        build_data["force_include"].update(
            {path: os.path.relpath(path, build.build_lib) for path in build.get_outputs()}
        )

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)
