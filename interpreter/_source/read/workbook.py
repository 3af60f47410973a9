"""Workbooks, with each cell as a spreadsheet program shows it."""

import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath

from ..._base import extras
from ..._base.diagnostics import RulesError, refuse
from ..._base.source import start_of
from .sheets import Table
from .tab import CellBudget, Tab

_LIBRARIES = {"xlsx": "openpyxl", "ods": "odfdo", "xls": "xlrd"}
"""For each format, what the module of that name needs."""


def workbook_tables(data: bytes, name: str) -> list[Table]:
    file_format = PurePath(name).suffix[1:].lower()
    extras.require("xlsx", f"Reading {name}", _LIBRARIES[file_format])
    read_tabs: Callable[[bytes, CellBudget], list[Tab]] = import_module(f".{file_format}", __package__).read_tabs
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tabs = read_tabs(data, CellBudget(name))
    except RulesError:
        raise
    except Exception:  # the libraries pass on whatever their zip and XML readers raise
        tabs = []
    if not tabs:
        hint = f"Save it again as .{file_format}, without a password."
        raise refuse("sheet", start_of(name), "this is not a readable workbook", hint)
    return [tab.table(is_one_of_several=len(tabs) > 1) for tab in tabs]
