"""Where the configs are and what they offer. It imports nothing slow, since `--help` uses it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the configs inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def choices(group: str, *folders: Path | None) -> list[str]:
    """A group's options, ours and those in `folders`. Files named `_*` are shared parts."""
    paths = [path for root in (CONFIGS, *folders) if root for path in root.glob(f"{group}/*.yaml")]
    return sorted(path.stem for path in paths if not path.stem.startswith("_"))
