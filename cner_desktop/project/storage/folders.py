"""What derives from a project's notes lives beside it, in NAME.cner-files."""

from pathlib import Path

SUFFIX = ".cner"
UPDATE_SUFFIX = ".cner-update"


def is_project(path: Path) -> bool:
    return path.suffix == SUFFIX and not path.is_dir()


def project_path(path: Path) -> Path:
    """The file that a user means by `path`, who may leave out the extension."""
    if path.suffix == SUFFIX or path.is_file() or not path.name:
        return path
    return path.with_name(path.name + SUFFIX)


def real_file(project: Path) -> Path:
    """What belongs to a project lies with this: a link may be on a disk that is not encrypted."""
    return project.resolve() if project.is_symlink() else project


def backups_folder(project: Path) -> Path:
    return _files(project) / "backups"


def models_folder(project: Path) -> Path:
    return _files(project) / "models"


def make_private(folder: Path) -> Path:
    """Makes one of the two folders above, for its owner alone."""
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, exist_ok=True)
    return folder


def _files(project: Path) -> Path:
    return files_beside(real_file(project))


def files_beside(path: Path) -> Path:
    return path.with_name(f"{path.name.removesuffix(SUFFIX)}{SUFFIX}-files")
