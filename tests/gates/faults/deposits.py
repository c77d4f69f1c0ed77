"""What clients have left with the daemon and had acknowledged, which must then stay."""

from dataclasses import dataclass, field

from .rig import Rig, require


@dataclass
class Deposits:
    sessions: list[str] = field(default_factory=list)
    edit_ids: list[str] = field(default_factory=list)

    def add_session(self, rig: Rig, name: str) -> None:
        rig.ask("context", "--seed", "Money", "--depth", "0", "--session", name)
        self.sessions.append(name)

    def add_edit(self, rig: Rig, name: str) -> None:
        dry_run = rig.ask("apply", "--file", "Proposed.cs", "--content-file", "-", stdin=f"// {name}")
        self.edit_ids.append(dry_run["editId"])

    def add(self, rig: Rig, name: str) -> None:
        self.add_session(rig, name)
        self.add_edit(rig, name)

    def lost(self, rig: Rig) -> list[str]:
        kept = {row["id"] for row in rig.ask("session", "list")["sessions"] if row["sentFiles"] == 1}
        unknown = [
            edit for edit in self.edit_ids if "create Proposed.cs" not in rig.run("apply", "--edit-id", edit).stdout
        ]
        return [name for name in self.sessions if name not in kept] + unknown

    def require_kept(self, rig: Rig) -> None:
        lost = self.lost(rig)
        require(not lost, f"acknowledged, and then lost: {lost}")
