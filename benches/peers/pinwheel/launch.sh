#!/bin/sh
# launch.sh WORKLOAD [--update-only | --custom-tower]
scene=$1.ron
samples=1
[ "$1" != shaded ] || samples=4
case ${2:-} in
  --update-only) "$PINWHEEL" bench "$scene" --update-only --json | tr -d '\n'; exit ;;
  --custom-tower) scene=one-custom.ron ;;
esac
exec "$PINWHEEL" play "$scene" --size 1280x720 --samples "$samples" --no-vsync --no-ui
