#!/bin/sh
# launch.sh WORKLOAD [--update-only | --cpu-only | --tick-and-draw | --custom-tower]
scene=$1.ron
case $1 in
  one | farm | swarm | particles) samples=1 ;;
  *) samples=4 ;;
esac
case ${2:-} in
  --update-only) "$PINWHEEL" bench "$scene" --update-only --json | tr -d '\n'; exit ;;
  --cpu-only) "$PINWHEEL" bench "$scene" --json | tr -d '\n'; exit ;;
  --tick-and-draw) "$PINWHEEL" bench "$scene" --samples "$samples" --json | tr -d '\n'; exit ;;
  --custom-tower) scene=one-custom.ron ;;
esac
exec "$PINWHEEL" play "$scene" --size 1280x720 --samples "$samples" --no-vsync --no-ui
