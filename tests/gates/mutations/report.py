"""Compares answers with judgements, and prints the table."""

from collections import Counter, defaultdict

from tests.harness import Json

from .judge import Error
from .plan import MISSES, Case, shows_miss
from .trees import Tree, diff

FAULTS = ["false clean", "false error", "abstained", "missed id", "judges differ"]
COLUMNS = ["edits", "breaking", "declaration", "shows miss", "on drift", "built", *FAULTS]
FULL_RUN, FULL_BUILDS, EDITS_PER_MISS = 1000, 50, 20


def _fault(case: Case, answer: Json) -> str | None:
    if answer["grade"] == "abstain" or answer["verdict"] == "unknown":
        return "abstained"
    if answer["verdict"] == "clean":
        return "false clean" if case.introduced else None
    if not case.introduced:
        return "false error"
    # Fuse may list more than csc, which stops at the first failing phase and project, but not less.
    listed = {found["id"] for found in answer["diagnostics"]}
    # csc reads a reference assembly, which lacks what is inaccessible; Fuse sees such a member and says so.
    if "CS0122" in listed:
        listed |= {"CS0103", "CS0117", "CS1061"}
    unlisted = {error.id for error in case.introduced} - listed
    return "missed id" if unlisted and not answer.get("leftOut") else None


class Report:
    def __init__(self, fixture: Tree) -> None:
        self._fixture = fixture
        self._rows: dict[str, Counter[str]] = defaultdict(Counter)

    def add_case(self, case: Case) -> None:
        row = self._rows[case.category]
        row["edits"] += 1
        row["breaking"] += bool(case.introduced)
        row["declaration"] += case.changes_declarations
        row["shows miss"] += any(family.name == case.category and shows_miss(family, case) for family in MISSES)
        row["on drift"] += case.disk != self._fixture

    def add_answer(self, number: int, case: Case, answer: Json) -> None:
        if fault := _fault(case, answer):
            lines = [f"fuse: {answer['verdict']} ({answer['grade']}) {answer.get('missing') or ''}"]
            lines += [f"fuse: {one['id']} {one.get('path')}: {one['message']}" for one in answer["diagnostics"]]
            self._disagree(fault, number, case, lines)

    def add_build(self, number: int, case: Case, errors: list[Error]) -> None:
        self._rows[case.category]["built"] += 1
        # The build goes on to a project's other target, so it may find more.
        if bool(errors) != bool(case.introduced) or {one.id for one in case.introduced} - {one.id for one in errors}:
            self._disagree("judges differ", number, case, [f"build: {errors or 'clean'}"])

    def finish(self) -> bool:
        """Prints the table, and tells whether the run passed."""
        total = sum(self._rows.values(), Counter[str]())
        print(f"{'':15}" + "".join(f"  {column}" for column in COLUMNS))
        for name, row in [*sorted(self._rows.items()), ("all", total)]:
            print(f"{name:15}" + "".join(f"{row[column]:{len(column) + 2}}" for column in COLUMNS))
        unmet = self._unmet_quotas(total) if total["edits"] >= FULL_RUN else []
        for quota in unmet:
            print(f"Quota not met: {quota}")
        return not unmet and not any(total[fault] for fault in FAULTS)

    def _unmet_quotas(self, total: Counter[str]) -> list[str]:
        quotas = {
            "half of the edits break": total["breaking"] == total["edits"] // 2,
            "a third change declarations": total["declaration"] * 3 >= total["edits"],
            f"{FULL_BUILDS} are built": total["built"] >= FULL_BUILDS,
        }
        for family in MISSES:
            quotas[f"{EDITS_PER_MISS} show {family.name}"] = self._rows[family.name]["shows miss"] >= EDITS_PER_MISS
        return [quota for quota, met in quotas.items() if not met]

    def _disagree(self, fault: str, number: int, case: Case, other_side: list[str]) -> None:
        self._rows[case.category][fault] += 1
        print(f"== {fault}: edit {number} ({case.category})")
        if drift := diff(self._fixture, case.disk):
            print(f"Already on disk:\n{drift}\nProposed:")
        print(diff(case.disk, case.proposed))
        judged = [f"csc: {one.id} {one.file}: {one.message}" for one in case.introduced] or ["csc: clean"]
        print(*judged[:8], *other_side[:9], "", sep="\n", flush=True)
