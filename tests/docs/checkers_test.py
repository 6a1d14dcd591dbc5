"""The manual's tests must fail for a wrong manual.

usage: checkers_test.py BUILD-DIR
"""

import sys
import tempfile
import unittest
from pathlib import Path

from check_examples import check, matches
from check_links import broken_links, missing_pages

WRONG_BLOCKS = [
    ("", "anything", "nothing checks this block"),
    ("toml", "a = 1", "nothing checks this block"),
    ("text", "$ blocksmith list", "nothing checks this block"),
    ("toml recipie", "a = 1", "the marks of this kind of block are"),
    ("toml file=a.toml", "a = 1", "no later command reads a.toml"),
    ("toml recipe", 'easyblock = "Bundle"\ndependancies = []', "unknown-parameter"),
    ("toml rules", '[[rule]]\nid = "a"\nwhy = "b"\nthen.exclude_test = ["c"]', "exclude_tests"),
    ("toml node-types", '[node-type.a]\npartiton = "b"', "exited with 1"),
    ("json", "{1}", "Expecting"),
    ("cpp from=README.md", "int no_such_line;", "this is not in README.md"),
    ("sh run", "blocksmith plan nothing-1.toml", "exited with 2, not 0"),
    ("sh", "true", "nothing checks this block"),
    ("sh run", "exit", "the shell ended here"),
    ("console", "$ blocksmith search solver-2.1\n.../solver-2.2.toml", "but it printed"),
    ("console", "$ blocksmith search solver-2.1", "but it printed"),
    ("sh needs=slurm", "blocksmith install a.toml --job-corse 4", "has no option --job-corse"),
    ("sh needs=forge", "srun blocksmith tset-pr 1", "has no command tset-pr"),
    ("sh needs=luck", "true", "needs is one of"),
]


class Checkers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()

    def write(self, name, text):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_text(text)
        return self.root / name

    def test_each_wrong_example_is_found(self):
        for fence, text, fault in WRONG_BLOCKS:
            with self.subTest(fence=fence, text=text):
                self.assertIn(fault, "".join(check(BUILD, self.write("page.md", f"```{fence}\n{text}\n```\n"))))

    def test_a_command_in_a_sentence_is_checked(self):
        faults = check(BUILD, self.write("page.md", "Run `blocksmith plan --tree`,\nor `blocksmith list --tree`."))
        self.assertEqual(faults, [f"{self.root}/page.md:2: blocksmith list has no option --tree"])

    def test_only_dots_stand_for_other_output(self):
        self.assertTrue(matches("a ... d\n...\ng\n", "a  b c d\ne\nf\ng\n"))
        self.assertFalse(matches("a ... d\n", "a b\nc d\n"))
        self.assertFalse(matches("a\n", "a\nb\n"))
        self.assertFalse(matches("...\nb\n...\na\n", "a\nb\n"))

    def test_broken_links_and_lost_pages_are_found(self):
        self.write("README.md", "[a](docs/a.md#its-part) [b](docs/b.md) [c](docs/a.md#other) `src/b.cpp`\n")
        self.write("docs/a.md", "# Its `part`\n```sh\n# other\n```\n")
        self.write("docs/lost.md", "")
        self.write("src/a.cpp", "// See docs/a.md and docs/gone.md.")
        faults = [fault.partition(": ")[2] for fault in [*broken_links(self.root), *missing_pages(self.root)]]
        expected = [
            "the checkout has no src/b.cpp",
            "there is no file docs/b.md",
            "a.md has no heading for #other",
            "no chain of links leads here from README.md",
            "there is no page docs/gone.md",
        ]
        self.assertEqual(faults, expected)


if __name__ == "__main__":
    BUILD = Path(sys.argv.pop(1))
    unittest.main()
