"""How complete a description is."""
