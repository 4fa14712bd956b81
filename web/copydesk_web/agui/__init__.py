"""AG-UI: as Umbraco.AI speaks it under its base path, and as the protocol now stands under ours."""
