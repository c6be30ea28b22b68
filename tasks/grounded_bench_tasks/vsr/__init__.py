"""Visual Spatial Reasoning: is a caption true of a photograph?"""
