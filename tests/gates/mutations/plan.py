"""Draws the edits of a run and has each judged. The same seed and SDK give the same plan."""

import math
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from . import late_errors, unspelled
from .judge import Error, Judge
from .operators import GENTLE, RISKY, NoSiteError, Site
from .outline import changes_declarations
from .ripples import RIPPLES
from .trees import Tree, changed, changes, diff
from .variants import Family

MISSES = [*unspelled.FAMILIES, *late_errors.FAMILIES]
FEWEST_EDITS = 30  # Below this, one edit for each miss would be more than the breaking half.

# How often an edit is left on disk, and for how many further edits.
_KEEP_CLEAN, _KEEP_BREAKING, _KEPT_FOR = 0.12, 0.04, 4


@dataclass(frozen=True)
class Case:
    category: str
    disk: Tree
    proposed: Tree
    introduced: list[Error]

    @property
    def changes_declarations(self) -> bool:
        return changes_declarations(self.disk, self.proposed)


@dataclass(frozen=True)
class Slot:
    family: Family
    breaking: bool


def shows_miss(family: Family, case: Case) -> bool:
    if family.error:
        return any(error.id == family.error for error in case.introduced)
    edited = changes(case.disk, case.proposed)
    return any(error.file not in edited for error in case.introduced)


def _family_slots(count: int) -> list[Slot]:
    slots = [Slot(RIPPLES, True)] * (count * 50 // 1000) + [Slot(RIPPLES, False)] * (count * 10 // 1000)
    for family in MISSES:
        slots += [Slot(family, True)] * math.ceil(count * 21 / 1000) + [Slot(family, False)] * (count * 7 // 1000)
    return slots


class Planner:
    def __init__(self, fixture: Tree, judge: Judge, seed: int) -> None:
        self._fixture = fixture
        self._judge = judge
        self._rng = random.Random(seed)
        self._seen = {""}
        self._disk = fixture
        self._sound = fixture  # The disk without its breaking edit, if it holds one.
        self._variants = {}
        for family in (*MISSES, RIPPLES):
            for breaking, variants in ((True, family.breaking), (False, family.harmless)):
                if stale := [variant.old for variant in variants if variant.apply(fixture) is None]:
                    raise SystemExit(f"These do not occur exactly once in the fixture: {sorted(set(stale))}")
                self._variants[family.name, breaking] = deque(self._rng.sample(variants, len(variants)))

    def cases(self, count: int) -> Iterator[Case]:
        if errors := self._judge.compile(self._fixture):
            raise SystemExit(f"The fixture does not compile: {errors}")
        # The families are finite: a longer run adds only generic edits.
        slots = _family_slots(min(count, 1000))
        self._rng.shuffle(slots)
        room = {True: count // 2, False: count - count // 2}
        for slot in slots:
            room[slot.breaking] -= 1
        revert_at = 0
        for number in range(count):
            generic = room[True] + room[False]
            if number >= revert_at or (self._is_broken and not generic):
                self._disk = self._sound = self._fixture
            if not self._is_broken and self._rng.random() * (len(slots) + generic) < len(slots):
                case = self._from_family(slots.pop())
            else:
                case = self._generic(room, may_undo=number == revert_at - 1)
                room[bool(case.introduced)] -= 1
            self._seen.add(diff(case.disk, case.proposed))
            yield case
            if not self._is_broken and self._rng.random() < (_KEEP_BREAKING if case.introduced else _KEEP_CLEAN):
                self._disk = case.proposed
                self._sound = case.disk if case.introduced else case.proposed
                revert_at = number + 1 + _KEPT_FOR

    @property
    def _is_broken(self) -> bool:
        return self._disk is not self._sound

    def _from_family(self, slot: Slot) -> Case:
        variants = self._variants[slot.family.name, slot.breaking]
        for _ in range(len(variants)):
            variants.rotate()
            proposed = variants[0].apply(self._disk)
            case = self._judged(slot.family.name, proposed) if proposed else None
            if case is None or bool(case.introduced) != slot.breaking:
                continue
            if not slot.breaking or slot.family is RIPPLES or shows_miss(slot.family, case):
                variants.popleft()
                return case
        if self._disk is self._fixture:
            raise SystemExit(
                f"The {slot.family.name} family has too few {'breaking' if slot.breaking else 'harmless'} edits."
            )
        self._disk = self._sound = self._fixture
        return self._from_family(slot)

    def _generic(self, room: dict[bool, int], may_undo: bool) -> Case:
        if may_undo and self._is_broken and room[False] and diff(self._disk, self._sound) not in self._seen:
            return Case("undo", self._disk, self._sound, [])
        while True:
            # About two risky edits in three break. The rest make the best clean cases, so leave room for them.
            operators = RISKY if self._rng.random() * sum(room.values()) < 1.5 * room[True] else GENTLE
            category = self._rng.choice(sorted(operators))
            try:
                proposed = self._rng.choice(operators[category])(Site(self._disk, self._rng))
            except NoSiteError:
                continue
            case = self._judged(category, proposed)
            if case and room[bool(case.introduced)]:
                return case

    def _judged(self, category: str, proposed: Tree) -> Case | None:
        """None for a repeated edit, or when the judge cannot tell what it introduces."""
        if diff(self._disk, proposed) in self._seen:
            return None
        if not self._is_broken:
            return Case(category, self._disk, proposed, self._judge.compile(proposed))
        # One error can hide another from csc. So on a broken disk an edit counts only if it keeps clear of the
        # broken files, and brings the same errors with and without them.
        edit, standing = changes(self._disk, proposed), self._judge.compile(self._disk)
        if edit.keys() & {*changes(self._sound, self._disk), *(error.file for error in standing)}:
            return None
        alone = self._judge.compile(changed(self._sound, edit))
        together = self._judge.compile(proposed)
        added = [error for error in together if error not in standing]
        if added != alone or (not alone and together != standing):
            return None
        return Case(category, self._disk, proposed, added)
