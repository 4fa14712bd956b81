"""Teams: an orchestrator turns a goal into a plan, and its agents carry the tasks out."""
