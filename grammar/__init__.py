"""The Lark grammar of effects and the JSON Schemas of rule files and rule tests."""
