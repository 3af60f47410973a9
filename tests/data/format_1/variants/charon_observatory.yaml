# A sixth action area, of our own invention, takes the synchrotron's place.
format: 1
extends: ../charon.yaml
name: Charon, with an observatory

remove: [kinds.area.items.synchrotron, state.player.may_swap]

add:
  kinds:
    area:
      items:
        observatory:
          after: engineering
          doc: After mining, take the gems of a zone that nobody won.
          effects:
            after mine: |
              owner chooses:
                survey(z in zone where any(z.stock)): move all from z.stock to owner.gems
                pass
