"""BSDS300 in the folder of data sets, laid out as its archive unpacks."""

import hashlib
import io
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from made_bench.data.download import DownloadError, download
from made_bench.data.encoding import Array
from made_bench.data.store import Store
from made_bench.errors import UserError

ARCHIVE, FOLDER = "BSDS300-images.tgz", "BSDS300/images"


class ImageStore(Store):
    """A split's checksum is of its images, joined in the order of their names."""

    def locate(self) -> list[Path]:
        return [folder / FOLDER for folder in self.folders if (folder / FOLDER).is_dir()][:1]

    def read_images(self) -> list[list[Array]]:
        """The grey images of the training split and of the test split."""
        self.require()
        (folder,) = self.locate()
        if (files := self._checked(folder)) is None:
            raise UserError(f"{folder} has the wrong checksum: delete it to download it anew")
        return [[np.array(Image.open(io.BytesIO(f)).convert("L")) for f in part] for part in files]

    def check(self) -> None:
        self.read_images()

    def _checked(self, folder: Path) -> list[list[bytes]] | None:
        files = []
        for split, checksum in self.checksums.items():
            # Hidden files are those that macOS leaves beside a copy.
            files.append([path.read_bytes() for path in sorted(folder.glob(f"{split}/[!.]*.jpg"))])
            if f"sha256:{hashlib.sha256(b''.join(files[-1])).hexdigest()}" != checksum:
                return None
        return files

    def _download(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
            archive, images = Path(scratch, ARCHIVE), Path(scratch, FOLDER)
            try:
                download(f"{self.url}/{ARCHIVE}", archive)
                with tarfile.open(archive) as tar:
                    wanted = [m for m in tar if PurePosixPath(m.name).match(f"{FOLDER}/*/*.jpg")]
                    tar.extractall(scratch, wanted, filter="data")
                if self._checked(images) is None:
                    raise DownloadError("its images have the wrong checksum")
            except (DownloadError, tarfile.TarError, EOFError) as error:
                reason = error if isinstance(error, DownloadError) else "it arrived damaged"
                raise self._unavailable(ARCHIVE, reason, f"Unpack it in {folder}") from None
            (folder / FOLDER).parent.mkdir(exist_ok=True)
            images.rename(folder / FOLDER)
