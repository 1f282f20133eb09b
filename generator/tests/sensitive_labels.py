"""The labels that are sensitive and those that are not, for both the generator and the macros."""

# Each has the settings, the labels that are sensitive under them, and the labels that are not.
CASES = [
    (
        {},
        ["PII", "pii:email", "has_pii", "containsPII", "PIIData", "ePHI", "pii2", "Top Secret", "non-public personal"],
        ["geographic", "unrestricted", "personalised", "secretary", "non-pii", "nonPII", "Not sensitive", "internal"],
    ),
    ({"sensitive": ["tier 1", "Persönlich", "-"]}, ["Tier-1", "tier1", "PERSÖNLICH"], ["tier 10", "pii", "-"]),
    ({"masking": {"gold": {"masking_policy": "hide"}}}, ["gold", "isGold", "pii"], ["golden", "no gold"]),
]
