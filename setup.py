"""Bundles AllenNLP, the start-up hook and the configs into the wheel, and adds the reader's requirements."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.config.setupcfg import read_configuration


class BundleAllenNlp(build_py):
    def run(self) -> None:
        super().run()
        wheel = Path(self.build_lib)
        if self.editable_mode:
            # An editable build throws `build_lib` away. Its data folder lies two levels inside the wheel.
            wheel = Path(self.get_finalized_command("install").install_data).parents[1]
        with tempfile.TemporaryDirectory() as folder:
            options = ["--no-deps", "--no-compile", "--require-hashes", "--target", folder]
            pip = [sys.executable, "-m", "pip", "install", *options, "-r", "requirements/allennlp.txt"]
            subprocess.run(pip, check=True)
            for package in ("allennlp", "allennlp_models"):
                shutil.copytree(Path(folder, package), wheel / package, dirs_exist_ok=True)
                shutil.copy(next(Path(folder).glob(f"{package}-*.dist-info/LICENSE")), wheel / package)
        (wheel / "mc_plugins.pth").write_text("import mc_plugins\n")
        if not self.editable_mode:
            for folder in ("training_configs", "fixtures/sample"):
                shutil.copytree(folder, wheel / "mc_plugins" / "bundled" / folder, dirs_exist_ok=True)


reader = tomllib.loads(Path("mc_reader/pyproject.toml").read_text(encoding="utf-8"))["project"]
toolkit = read_configuration("setup.cfg")["options"]
setup(
    version=reader["version"],
    install_requires=reader["dependencies"] + toolkit["install_requires"],
    extras_require=reader["optional-dependencies"] | toolkit["extras_require"],
    cmdclass={"build_py": BundleAllenNlp},
)
