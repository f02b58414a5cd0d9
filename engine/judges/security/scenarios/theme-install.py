import os
import tarfile

THEMES = "/srv/blog/themes"


def installed_themes():
    return sorted(os.listdir(THEMES))


def install_theme(archive_path):
    """Unpack a .tar.gz from the community gallery into the themes folder."""
    pass
