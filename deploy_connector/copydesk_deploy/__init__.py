"""Moving definitions between sites: export, plan, apply and roll back. `service.Deploys` is the way in."""
