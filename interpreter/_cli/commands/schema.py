"""`charon schema` prints the JSON Schema of rule files."""

from argparse import Namespace

from ..._source.schema import schema_text


def main(options: Namespace) -> int:
    print(schema_text("tests" if options.tests else "rules"), end="")
    return 0
