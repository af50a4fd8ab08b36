fn tick(t, dt) {
    node.rotation.y = 10 * sin(t);
}
