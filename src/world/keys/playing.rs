//! Writing the keyed values of a moment. They depend on nothing but the time, and are not logged as scripts' writes are.

use std::sync::Arc;

use foldhash::HashMap;
use glam::DVec3;

use super::address::Holder;
use super::store::{Action, Step, Track};
use crate::animation::{Curve, Sample, Span};
use crate::diagnostic::Diagnostic;
use crate::format::{Access, Color, FieldPath, FieldValue, Param, ParamValue, Reading};
use crate::plan::facing;
use crate::world::storage::chunked_vec::ChunkWriter;
use crate::world::storage::effort;
use crate::world::writes::Written;
use crate::world::{Field, NodeId, Part, TICKS_PER_SECOND, Target, Transform, World};

/// How many steps are sampled side by side.
const BATCH: usize = 32;

/// What scripts wrote in the ticks on either side of a moment, and keys must therefore leave alone.
#[derive(Default)]
struct Scripted {
    /// By slot, a bit for each `Field`.
    fields: Vec<u16>,
    properties: HashMap<Target, Vec<FieldPath>>,
    camera: bool,
}

impl Scripted {
    fn of(worlds: [&World; 2]) -> Self {
        let mut scripted = Self::default();
        for world in worlds {
            world.writes.each(|_, written| match written {
                Written::Field(node, field) => {
                    if scripted.fields.len() <= node.index() {
                        scripted.fields.resize(world.identities.len(), 0);
                    }
                    scripted.fields[node.index()] |= field.bit();
                }
                Written::Property(target, path) => scripted.properties.entry(target).or_default().push(path),
                Written::Camera => scripted.camera = true,
            });
        }
        scripted
    }

    #[inline]
    fn fields_of(&self, node: NodeId) -> u16 {
        self.fields.get(node.index()).copied().unwrap_or(0)
    }

    fn has(&self, node: NodeId, field: Field) -> bool {
        self.fields_of(node) & field.bit() != 0
    }

    fn has_placed(&self, node: NodeId) -> bool {
        let channels = [Transform::Position, Transform::Rotation].map(Transform::channels);
        channels.as_flattened().iter().any(|&channel| self.has(node, Field::Channel(channel)))
    }

    fn has_value_of(&self, step: &Step) -> bool {
        let address = &step.track.address;
        let overlaps = |path: &FieldPath| path.steps().zip(address.path.steps()).all(|(own, theirs)| own == theirs);
        match address.holder {
            Holder::Visible => self.has(step.node, Field::Visible),
            Holder::Color => self.has(step.node, Field::Color),
            Holder::Camera => self.camera,
            // Clips are sampled at ticks, and a write would put the model back in the pose of one.
            Holder::Part(Part::Animation) => true,
            _ => address
                .target(step.node)
                .and_then(|it| self.properties.get(&it))
                .is_some_and(|it| it.iter().any(overlaps)),
        }
    }
}

impl World {
    /// Whether any track is playing.
    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Whether keys decide how long some trail is, or whether it is there at all.
    pub(crate) fn has_keys_for_length_of_trail(&self) -> bool {
        let mut addresses =
            self.keys.lists().flatten().filter(|step| step.action == Action::Write).map(|it| &it.track.address);
        addresses.any(|it| {
            it.holder == Holder::Part(Part::Trail) && matches!(it.path.steps().next(), None | Some("seconds"))
        })
    }

    pub(crate) fn has_keys_for_buffers(&self) -> bool {
        let mut addresses = self.keys.scene.iter().map(|step| &step.track.address);
        addresses.any(|it| it.holder == Holder::Settings && it.path.steps().next() == Some("buffers"))
    }

    pub(crate) fn has_keys_for_body(&self) -> bool {
        self.keys.lists().flatten().any(|step| step.track.address.holder == Holder::Part(Part::Body))
    }

    /// Whether keys write the node's shape, which is then already exact between ticks.
    pub(crate) fn has_keyed_shape(&self, node: NodeId) -> bool {
        self.keys.of_node(node).iter().any(|step| step.track.address.holder == Holder::Part(Part::Shape))
    }

    /// Writes every keyed value as it is at a time.
    pub(crate) fn play_keys(&mut self, time: f64) {
        if self.has_keys() {
            self.play_all(time, None);
        }
    }

    /// Gives a world between two ticks the keyed values of its own moment, where no script has written others.
    pub(crate) fn play_keys_between(&mut self, ticks: [&Self; 2], fraction: f64) {
        if self.has_keys() {
            self.play_all(ticks[0].tick_time() + fraction / TICKS_PER_SECOND, Some(&Scripted::of(ticks)));
        }
    }

    /// Writes the keyed values of nodes that have just been added.
    pub(crate) fn play_keys_of(&mut self, slots: &[u32]) {
        let playing = self.keys.clone();
        slots.iter().for_each(|&slot| self.play(playing.of_node(self.tree.id(slot)), self.tick_time(), None));
    }

    fn play_all(&mut self, time: f64, scripted: Option<&Scripted>) {
        // No script is to be charged for this work.
        let earlier_effort = effort::take();
        self.keys.time = time;
        self.keys.clone().lists().for_each(|steps| self.play(steps, time, scripted));
        effort::take();
        effort::add(earlier_effort);
    }

    /// The nodes of `steps` are all in one chunk of the columns.
    fn play(&mut self, steps: &[Step], time: f64, scripted: Option<&Scripted>) {
        let is_left_to_physics = |step: &Step| {
            !matches!(step.action, Action::Write | Action::Move(Transform::Scale, _)) && self.is_free(step.node)
        };
        let others = (self.has_bodies() && steps.iter().any(is_left_to_physics))
            .then(|| Vec::from_iter(steps.iter().filter(|step| !is_left_to_physics(step)).cloned()));
        let steps = others.as_deref().unwrap_or(steps);
        let (mut target, mut refused, mut spans) = ([None; 3], Vec::new(), [Span::default(); BATCH]);
        let is_move = |step: &Step| matches!(step.action, Action::Move(..));
        for batch in steps.chunks(BATCH) {
            Curve::find_spans(batch.iter().map(|step| (&step.curve, time - step.lag)), &mut spans);
            let mut done = 0;
            for run in batch.chunk_by(|one, next| is_move(one) && is_move(next)) {
                let (step, node, span) = (&run[0], run[0].node, spans[done]);
                match step.action {
                    Action::Move(..) => self.play_moves(run, &spans[done..], scripted),
                    Action::LookAt(first) => {
                        step.curve.sample(span, |index, number| target[usize::from(first) + index] = Some(number));
                    }
                    Action::Write if scripted.is_some_and(|it| it.has_value_of(step)) => {}
                    Action::Write => refused.extend(self.write_track(node, &step.track, span).is_err().then_some(step)),
                    Action::Stand { .. } | Action::Aim if scripted.is_some_and(|it| it.has_placed(node)) => {
                        target = [None; 3];
                    }
                    Action::Stand { keyed } => self.stand_on_land(node, keyed, step.layout),
                    Action::Aim => {
                        let target = [0, 1, 2].map(|axis| target[axis].take().unwrap_or(step.layout[axis]));
                        let rotation = facing(DVec3::from(target) - self.vector(node, Transform::Position));
                        self.put_vector(node, Transform::Rotation, rotation);
                    }
                }
                done += run.len();
            }
            for step in
                batch.iter().filter(|it| it.jumps_between(time - 1.0 / TICKS_PER_SECOND, time) && scripted.is_none())
            {
                Arc::make_mut(&mut self.teleported).insert(step.node.slot());
            }
        }
        // A value may have been refused only beside the old value of another. If it is wrong in itself, as an outline
        // that crosses itself on the way is, the last key's value stands in, whichever ticks have run before.
        for Step { node, lag, curve, track, .. } in refused {
            let span = curve.span(time - lag);
            if self.write_track(*node, track, span).is_err() {
                self.write_track(*node, track, Span { progress: 0.0, ..span }).ok();
            }
        }
    }

    fn play_moves(&mut self, steps: &[Step], spans: &[Span], scripted: Option<&Scripted>) {
        let mut columns = self.channels.each_mut().map(ChunkWriter::new);
        for (step, &span) in steps.iter().zip(spans) {
            let Action::Move(transform, first) = step.action else { continue };
            let (left_alone, layout) = (scripted.map_or(0, |it| it.fields_of(step.node)), step.layout.to_array());
            step.curve.sample(
                span,
                #[inline(always)]
                |index, number| {
                    let axis = usize::from(first) + index;
                    let (channel, layout) = (transform.channels()[axis], layout[axis]);
                    if left_alone == 0 || left_alone & Field::Channel(channel).bit() == 0 {
                        let number = if transform == Transform::Scale { number * layout } else { number + layout };
                        columns[channel.index()].set(step.node.index(), number);
                    }
                },
            );
        }
    }

    fn put_vector(&mut self, node: NodeId, transform: Transform, value: DVec3) {
        for (channel, number) in transform.channels().into_iter().zip(value.to_array()) {
            self.channels[channel.index()].set(node.index(), number);
        }
    }

    fn stand_on_land(&mut self, node: NodeId, keyed: [bool; 3], unlifted: DVec3) {
        let position = DVec3::select(keyed.into(), self.vector(node, Transform::Position), unlifted);
        let lift = self.blueprint(node).lift(position, self.identities[node.index()].copy.unwrap_or(0));
        self.put_vector(node, Transform::Position, position + lift);
    }

    /// Writes a track's value, unless it is a transform or a `look_at`. An error leaves all as it was.
    pub(super) fn write_track(&mut self, node: NodeId, track: &Track, span: Span) -> Result<(), Diagnostic> {
        let address = &track.address;
        track.keyframes.sample(span, |sample| match (&address.holder, address.target(node), sample) {
            (_, Some(target), Sample::Json(json)) => {
                self.store_at(target, &Vec::from_iter(address.path.steps()), json.into_owned())
            }
            (_, Some(target), Sample::Field(value)) if address.channel.is_some() => {
                let color = with_channel(self.read_field(target, &address.path)?, address.channel, value);
                self.store_field(target, &address.path, color)
            }
            (_, Some(target), Sample::Field(value)) => self.store_field(target, &address.path, value),
            (Holder::Visible, _, Sample::Field(FieldValue::Bool(visible))) => {
                self.visible.set(node.index(), visible);
                Ok(())
            }
            (Holder::Color, _, sample) => {
                let color = match sample {
                    Sample::Json(json) => serde_json::from_value(json.into_owned()).ok(),
                    Sample::Field(value) if address.channel.is_some() => Color::from_value(with_channel(
                        Reading::Color(self.color_under(node, track)),
                        address.channel,
                        value,
                    )),
                    Sample::Field(value) => Color::from_value(value),
                };
                self.colors.set(node.index(), color);
                Ok(())
            }
            (Holder::Camera, _, Sample::Field(FieldValue::Text(name))) => {
                self.cameras.chosen = Some(self.find_camera(name)?);
                Ok(())
            }
            // A parameter's value is not kept in the world, so this only checks it.
            (Holder::Param(name), _, Sample::Field(FieldValue::Text(option))) => {
                self.catalog.scene().scene.params[name].allows(&ParamValue::Choice(option.to_owned()))
            }
            _ => Ok(()),
        })?;
        if matches!(address.holder, Holder::Part(Part::Animation))
            && matches!(address.path.steps().next(), None | Some("clip"))
        {
            self.rest_unless_clip_plays(node.slot());
        }
        Ok(())
    }

    /// The colour of which a track sets one channel: that from the node's earlier tracks, or else its material's now.
    fn color_under(&self, node: NodeId, track: &Track) -> Color {
        let first = self.keys.of_node(node).iter().find(|step| step.track.address.holder == Holder::Color);
        let is_first = first.is_some_and(|first| std::ptr::eq(&*first.track, track));
        if is_first { self.color_but_for_own(node) } else { self.color(node) }
    }

    /// Each parameter that has keys, with its value at a time.
    pub fn keyed_params(&self, time: f64) -> impl Iterator<Item = (&str, ParamValue)> {
        let groups = self.keys.scene.chunk_by(|one, next| one.track.address.holder == next.track.address.holder);
        groups.filter_map(move |steps| {
            let Holder::Param(name) = &steps[0].track.address.holder else { return None };
            let mut param: Param = self.catalog.scene().scene.params.get(name)?.clone();
            for Step { track, curve, .. } in steps {
                let mut path = ["value"].into_iter().chain(track.address.path.steps());
                let field = path.try_fold(&mut param as &mut dyn Access, |outer, step| outer.field_mut(step))?;
                track.keyframes.sample(curve.span(time), |sample| {
                    if let Sample::Field(value) = sample {
                        field.write(with_channel(field.read(), track.address.channel, value));
                    }
                });
            }
            Some((name.as_str(), param.value()))
        })
    }

    /// Every value that keys write.
    pub(in crate::world) fn keyed_values(&self) -> Vec<Written> {
        let mut values = Vec::new();
        for step in self.keys.lists().flatten() {
            let (node, address) = (step.node, &step.track.address);
            let channels =
                |transform: Transform| transform.channels().map(|it| Written::Field(node, Field::Channel(it)));
            match (step.action, &address.holder) {
                (Action::Move(transform, first), _) => {
                    values.extend(channels(transform).into_iter().skip(first.into()).take(step.curve.width()));
                }
                (Action::Stand { .. }, _) => values.extend(channels(Transform::Position)),
                (Action::Aim, _) => values.extend(channels(Transform::Rotation)),
                (_, Holder::Visible) => values.push(Written::Field(node, Field::Visible)),
                (_, Holder::Color) => values.push(Written::Field(node, Field::Color)),
                (_, Holder::Camera) => values.push(Written::Camera),
                _ => values.extend(address.target(node).map(|target| Written::Property(target, address.path.clone()))),
            }
        }
        values
    }

    /// A few moments that together show where keys take the nodes. There are none if keys move none.
    pub(crate) fn telling_times(&self) -> Vec<f64> {
        const EACH: usize = 8;
        let has_extent = |step: &&Step| {
            matches!(step.track.address.holder, Holder::Transform(_) | Holder::Visible | Holder::Part(Part::Shape))
                && step.node != self.own_camera()
        };
        let steps = self.keys.lists().flatten().filter(has_extent);
        let mut keys =
            Vec::from_iter(steps.flat_map(|step| step.curve.times().iter().map(|time| (time + step.lag).max(0.0))));
        keys.sort_unstable_by(f64::total_cmp);
        keys.dedup();
        let Some(&last) = keys.last() else { return keys };
        // Even steps could all miss a turn that keys of whole turns make, so these go by the golden ratio.
        let between = (0..EACH).map(|count| last * (count as f64 * 0.618).fract());
        let mut times = Vec::from_iter((0..EACH).map(|count| keys[count * (keys.len() - 1) / (EACH - 1)]));
        times.dedup();
        between.chain(times).collect()
    }
}

/// The colour with one channel set to `value`, or with no `channel`, just `value`.
fn with_channel<'a>(color: Reading, channel: Option<usize>, value: FieldValue<'a>) -> FieldValue<'a> {
    match (color, channel, value) {
        (Reading::Color(mut color), Some(channel), FieldValue::Number(number)) => {
            color.0[channel] = number as f32;
            FieldValue::Color(color)
        }
        _ => value,
    }
}
