"""The outcomes of rule tests as JUnit XML."""

from collections.abc import Sequence
from xml.etree import ElementTree

from ..._base.wording import printable
from .rule_tests import TestResult


def junit(outcomes: Sequence[TestResult]) -> str:
    root = ElementTree.Element("testsuites")
    for file in dict.fromkeys(outcome.file for outcome in outcomes):
        own = [outcome for outcome in outcomes if outcome.file == file]
        failures = sum(bool(outcome.mistakes) for outcome in own)
        suite = ElementTree.SubElement(
            root, "testsuite", name=printable(file), tests=str(len(own)), failures=str(failures), errors="0"
        )
        for _, title, mistakes, seconds in own:
            case = ElementTree.SubElement(
                suite, "testcase", classname=printable(file), name=printable(title), time=f"{seconds:.3f}"
            )
            if mistakes:
                failure = ElementTree.SubElement(
                    case, "failure", message=printable(mistakes[0].message), type=mistakes[0].code
                )
                failure.text = "\n\n".join(map(str, mistakes))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"
