"""The rules for surrogate keys, whose values are tidemark's choice."""

from datetime import datetime

from tests.model.contract.dimensions import Dimension
from tests.model.contract.steps import Key
from tests.model.differences import Difference

type Identity = tuple[Key, datetime | None]  # a member, and the instant that opened its version


class Ledger:
    """Follows one dimension's keys from run to run."""

    def __init__(self) -> None:
        self.standing: dict[Identity, int] = {}
        self.first_versions: dict[Key, Identity] = {}
        self.holders: dict[int, set[Identity]] = {}  # all that ever had each key

    def take_back(self, before: "Ledger") -> None:
        """The versions of that time get their keys again. Those handed out since stay used up."""
        self.standing, self.first_versions = before.standing, before.first_versions

    def record(self, dimension: Dimension) -> None:
        self._make_way_for_imported(dimension)
        keys: dict[Identity, int] = {}
        first_versions: dict[Key, Identity] = {}
        for version in dimension.versions:
            identity = (version.member, version.opened)
            keys[identity] = version.row[dimension.surrogate_key]
            if version.row["version"] == 1:
                first_versions[version.member] = identity

        if len(set(keys.values())) < len(keys) or any(key <= 0 for key in keys.values()):
            raise Difference(f"{dimension.name}: keys are not positive and distinct: {keys}")
        for identity, key in keys.items():
            member = identity[0]
            former = self.first_versions.get(member)
            is_heir = first_versions[member] == identity and former not in keys
            if fault := self._fault(identity, key, former if is_heir else None):
                raise Difference(f"{dimension.name}: version {identity} has key {key}, but {fault}")

        self.standing, self.first_versions = keys, first_versions
        for identity, key in keys.items():
            self.holders.setdefault(key, set()).add(identity)

    def _make_way_for_imported(self, dimension: Dimension) -> None:
        """An imported version has its old key, whichever version had that before."""
        old: dict[Identity, int] = {
            (member, version.at): version.old_key
            for member, imported in dimension.imported.items()
            for version in imported.versions
            if version.old_key
        }
        others = {each: key for each, key in self.standing.items() if key not in old.values()}
        self.standing = others | old
        self.first_versions = {
            member: first for member, first in self.first_versions.items() if first in self.standing
        }

    def _fault(self, identity: Identity, key: int, predecessor: Identity | None) -> str | None:
        """`predecessor` is the version 1 that is gone, if this one takes its place."""
        if identity in self.standing:
            return None if key == self.standing[identity] else f"had {self.standing[identity]}"
        if identity in self.holders.get(key, ()):
            return None
        if predecessor:
            inherited = self.standing[predecessor]
            return None if key == inherited else f"the former version 1 had {inherited}"
        return f"that belonged to {self.holders[key]}" if key in self.holders else None
