from xml.etree import ElementTree

import pytest
from support import write


def run(cli, steps, *flags, rules="pig", more=""):
    write("tests.yaml", f"rules: {rules}\ntests:\n  a <test>:\n    steps: {steps}\n    {more}")
    return cli("test", "tests.yaml", *flags)


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("[roll, chance 4, expect turn_total == p1.banked + 1]", "turn_total is 4, p1.banked + 1 is 1"),
        ("[p2 roll]", "it is not p2's move: p1 is to move"),
        ("[illegal roll]", "`roll` is legal"),
        ("[illegal rol]", "Did you mean `roll`?"),
        ("[chance 4]", "no draw is due"),
        ("[roll, chance 7]", "chance 1, chance 2"),
        ("[roll, chance 4 1/5]", "its probability is 1/6, not 1/5"),
        ("[scores 0 0]", "the game is not over"),
        ("[do p1.banked = 100, stop, ranks 2 1]", "the ranks are 1 2, not 2 1"),
        ("[expect p1.bankd == 0]", "Did you mean `banked`?"),
        ("[expcet true]", "Did you mean `expect`?"),
        ("[do roll die from 1..6]", "cannot draw"),
        ("[do end game]", "cannot draw"),
        ("[]", "no steps"),
    ],
)
def test_a_failure_says_what_was_found(steps, said, cli):
    ran = run(cli, steps)
    assert ran.status == 1 and said in ran.out and ran.out.endswith("0 passed, 1 failed\n")


def test_a_broken_invariant_fails_a_test(cli):
    write("leaky.yaml", "extends: mancala\nprocedures: {capture: last_sown.seeds = 0}")
    ran = run(cli, "[do b1.seeds = 8, do a5.seeds = 0, sow a1]", rules="leaky.yaml")
    assert ran.status == 1 and "no seed is lost" in ran.out


def test_junit_and_coverage(cli):
    ran = run(cli, "[stop]", "--coverage", "--junit", "out.xml")
    assert (
        ran.status == 0
        and "never ran: roll die from 1..6" in ran.out
        and "never ran: p.banked += turn_total" not in ran.out
    )
    assert run(cli, "[over]", "--junit", "out.xml").status == 2
    run(cli, "[over]", "--junit", "out.xml", "--overwrite")
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert (suite.get("failures"), suite.find("testcase").get("name"), suite.find("testcase/failure").get("type")) == (
        "1",
        "a <test>",
        "test-failed",
    )


def test_finding_no_test_is_a_failure(cli):
    assert cli("test").status == 1
    write("tests.yaml", "rules: pig\ntests:")
    assert cli("test", ".").status == 1
