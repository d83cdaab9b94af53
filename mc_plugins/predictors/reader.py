"""The `Reader` that also opens archives."""

from pathlib import Path

from mc_reader.reading import reader
from mc_reader.reading.network import Network


class Reader(reader.Reader):
    """`load` also takes an AllenNLP archive or a run's folder, and only then imports torch."""

    @staticmethod
    def _open_archive(path: Path) -> Network:
        from mc_plugins.predictors.archive_network import ArchiveNetwork

        return ArchiveNetwork.load(path)
