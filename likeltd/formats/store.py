"""Population tables kept under a name. Only `download` touches the network."""

import os
import re
from pathlib import Path

import platformdirs

from likeltd._values import listing, one_of
from likeltd.errors import InputError, LikeltdError
from likeltd.formats.files import PathLike, read_bytes, write_bytes
from likeltd.formats.population_tables import LAYOUTS, groups
from likeltd.formats.tables import read_table

ADDRESS = "https://raw.githubusercontent.com/cran/likeLTD/384933460440a1b3419d9f6ee21c1b42bc9030cc/data/"
PUBLISHED = {
    "DNA17": "64b9ebdeed270babc181efc1b3600b7685a34d0c51e9b4f2f9ea061e424a47c6",
    "SGMplus": "3a353368ffd3387895929eb712dbef436a3d24be2f47b29d91ab6cfea07ba218",
    "Identifiler": "233815ae54e40f762c1b5a01bdd00f82665a3d13b2b1f1a605021952c95f4006",
    "NISTglobalfiler": "576ec556cf2d22e26f504803e8415e9e014d7cf8cc8c44b490865d6936300dfd",
    "NISTidentifiler": "04bcbabfc0db0f230028676f92837c0d6d6076ab4f681e558cdc24cdf394ab73",
}
"""R likeLTD's tables, which are under its licence (GPL-3), and the SHA-256 of each."""

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def folder() -> Path:
    return Path(os.environ.get("LIKELTD_POPULATIONS") or platformdirs.user_data_path("likeltd") / "populations")


def stored() -> dict[str, Path]:
    return {name: path for path in sorted(folder().glob("*")) if _NAME.fullmatch(name := path.name.split(".")[0])}


def _among(name: str, names: dict[str, Path] | dict[str, str]) -> str | None:
    return next((known for known in names if known.lower() == name.lower()), None)


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def _check_published(name: str, sha256: str) -> None:
    if (known := _among(name, PUBLISHED)) and sha256 != PUBLISHED[known]:
        raise InputError(f"This is not the published {known} table: its SHA-256 differs. Keep it under another name.")


def locate(population: PathLike) -> PathLike:
    """The file itself if there is one, else the table that is kept under that name."""
    if not isinstance(population, str) or not is_name(population) or Path(population).is_file():
        return population
    kept = stored()
    if name := _among(population, kept):
        _check_published(name, read_bytes(kept[name])[1].sha256)
        return kept[name]
    if name := _among(population, PUBLISHED):
        raise InputError(f"The {name} table is not on this machine yet. Fetch it with: likeltd data download {name}")
    raise InputError(
        f"There is no file or population table called {population!r}. Names: {listing({**PUBLISHED, **kept})}."
    )


def table_groups(path: PathLike) -> list[str]:
    return groups(read_table(path, LAYOUTS, "a population table")[0])


def add(name: str, path: PathLike) -> Path:
    """Keep a copy of a population table. A different table of that name is never replaced."""
    if not is_name(name):
        raise InputError(f"A table's name is letters, digits, - and _, not {name!r}.")
    table, read = read_table(path, LAYOUTS, "a population table")
    read(table, next(iter(groups(table)), None)).population(table, None)
    data = Path(path).read_bytes()
    _check_published(name, read_bytes(path)[1].sha256)
    if known := _among(name, kept := stored()):
        if kept[known].read_bytes() != data:
            raise InputError(f"Another table is already kept as {known}. Choose another name, or delete {kept[known]}.")
        return kept[known]
    target = folder() / ((_among(name, PUBLISHED) or name) + (".gz" if str(path).lower().endswith(".gz") else ".table"))
    write_bytes(target, data, make_folder=True)
    return target


def download(name: str, address: str = ADDRESS) -> Path:
    """Fetch one of R likeLTD's tables, and keep it if its SHA-256 is right."""
    import pooch

    name = one_of(_among(name, PUBLISHED) or name, PUBLISHED, "The table to download")
    pooch.get_logger().setLevel("ERROR")
    url = f"{address.rstrip('/')}/{name}-db.txt.gz"
    try:
        return Path(pooch.retrieve(url, f"sha256:{PUBLISHED[name]}", f"{name}.gz", folder()))
    except (OSError, ValueError) as error:
        raise LikeltdError(
            f"Could not download {url}: {error}\nOn a machine with no network, copy the file over and run: "
            f"likeltd data add {name} FILE"
        ) from error
