"""Agents from YAML files."""
