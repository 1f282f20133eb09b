"""What the generator knows about the user's dbt project."""
