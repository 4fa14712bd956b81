"""From artifacts and a target to a plan: match, resolve, merge and check. Nothing here writes."""
