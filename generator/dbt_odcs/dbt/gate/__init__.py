"""Plans the gate, which audits a model's rows before they are published."""
