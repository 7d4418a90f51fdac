"""What a prompt asks for, and with which words."""

from dataclasses import dataclass, field, replace

from ..body.rotations import Array
from ..generated import Use
from ..intent.facts.describe import described
from ..intent.facts.sets import mirrored
from ..intent.facts.table import Facts


@dataclass(frozen=True)
class Finding:
    """A `Use` whose meaning is still a named pose or facts, or neither."""

    words: str
    name: str = ""
    facts: Facts = ()
    drop: str = ""
    next: str = ""

    def use(self, mendable: bool) -> Use:
        meaning = self.name or ", ".join(described(self.facts))
        return Use(self.words, meaning, self.drop, self.next) if mendable else Use(self.words, meaning)


@dataclass(frozen=True, eq=False)
class Reading:
    facts: Facts
    names: tuple[str, ...]
    """The named poses that the prompt comes nearest to."""
    details: Facts
    """The facts that it spells out beyond those."""
    either_side: bool
    """Whether the mirror image answers the prompt just as well."""
    mean_embedding: Array
    findings: tuple[Finding, ...] = ()
    cautions: tuple[str, ...] = ()
    """Warnings that hold whatever pose is made."""
    unheeded: dict[str, Facts] = field(default_factory=dict)
    """Clauses that the facts leave out, each with the facts of which any would do it justice."""

    def mirrored(self) -> "Reading":
        findings = tuple(replace(finding, facts=mirrored(finding.facts)) for finding in self.findings)
        return replace(self, facts=mirrored(self.facts), details=mirrored(self.details), findings=findings)
