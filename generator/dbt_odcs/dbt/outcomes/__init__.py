"""Reports how each clause is enforced, and what protects each sensitive column."""
