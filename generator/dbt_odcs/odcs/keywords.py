"""The treatment of every keyword of the standard. A test walks the JSON Schema and fails on one that is missing."""

from enum import Enum

from dbt_odcs.clauses.kinds import KINDS


class Treatment(Enum):
    READ = "read into the model, then enforced or reported"
    DOCUMENTATION = "documentation only"


def _scope(read: str, documentation: str) -> dict[str, Treatment]:
    return dict.fromkeys(read.split(), Treatment.READ) | dict.fromkeys(documentation.split(), Treatment.DOCUMENTATION)


_ELEMENT = "businessName synonyms authoritativeDefinitions"

KEYWORDS: dict[str, dict[str, Treatment]] = {
    "contract": _scope(
        "id name version status tags schema slaProperties slaDefaultElement customProperties apiVersion kind",
        "description tenant domain dataProduct context servers team support price roles authoritativeDefinitions"
        " contractCreatedTs",
    ),
    "object": _scope(
        "id name description tags customProperties physicalName physicalType logicalType properties relationships"
        " quality deprecated",
        f"{_ELEMENT} dataGranularityDescription context",
    ),
    "property": _scope(
        "id name description tags customProperties physicalName physicalType logicalType logicalTypeOptions required"
        " unique primaryKey primaryKeyPosition classification criticalDataElement deprecated enum relationships"
        " quality properties items map",
        f"{_ELEMENT} semanticType partitioned partitionKeyPosition encryptedName transformSourceObjects"
        " transformLogic transformDescription examples",
    ),
    "logicalTypeOptions": _scope(
        " ".join(keyword for keyword, kind in KINDS.items() if kind.takes)
        + " format timezone defaultTimezone required elementType normalized",
        "distanceMetric embeddingModel embeddingModelVersion",
    ),
    "map": _scope("key value", ""),
    "enum": _scope("value", "label id description tags customProperties authoritativeDefinitions"),
    "quality": _scope(
        "id name description tags customProperties type metric rule arguments unit severity query engine"
        " implementation validValues mustBe mustNotBe mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan"
        " mustBeLessOrEqualTo mustBeBetween mustNotBeBetween",
        "dimension method schedule scheduler businessImpact authoritativeDefinitions",
    ),
    "arguments": _scope("validValues missingValues pattern format properties", ""),
    "relationship": _scope("id type from to customProperties", ""),
    "sla": _scope(
        "id property value unit element description customProperties",
        "valueExt driver scheduler schedule authoritativeDefinitions",
    ),
    "customProperty": _scope("property value", "id description vendor"),
}
