"""Decides whether a change is released properly: versions, waivers and the policy file."""
