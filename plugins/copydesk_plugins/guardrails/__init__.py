"""What the rules of a guardrail can look for."""
