//! Fitting rapier's tolerances and its step to the size of the bodies and the strength of gravity, so that any unit serves.

use rapier3d::prelude::{IntegrationParameters, SpringCoefficients};

use crate::format::Settings;
use crate::world::TICKS_PER_SECOND;

/// A step lasts about this share of the time that a body takes to fall by half its size.
const STEP_PER_FALL: f32 = 0.07;
const MOST_STEPS: u32 = 8;
/// A light scene takes more steps and passes than it needs, up to about the work of this many bodies.
const SPARE_LOAD: usize = 1000;
const MOST_SPARE: u32 = 4;
/// A body may sleep below this share of the speed that it gains by that fall.
const SLEEP_SPEED: f32 = 0.004;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tuning {
    /// The size of a typical moving body.
    pub unit: f32,
    pub gravity: f32,
    /// In each tick.
    pub steps: u32,
    /// Of the solver over all contacts and joints. With one, a box that lands flat skids a little.
    passes: u32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { unit: 1.0, gravity: 0.0, steps: 1, passes: 1 }
    }
}

impl Tuning {
    /// `load` counts the moving bodies and the knots.
    pub fn new(settings: &Settings, mut sizes: Vec<f32>, load: usize) -> Self {
        sizes.retain(|&size| size > 0.0);
        let middle = sizes.len().saturating_sub(1) / 2;
        let unit = if sizes.is_empty() { 1.0 } else { *sizes.select_nth_unstable_by(middle, f32::total_cmp).1 };
        let gravity = settings.gravity.dvec3().length() as f32;
        let needed = ((gravity / unit).sqrt() / TICKS_PER_SECOND as f32 / STEP_PER_FALL).round() as u32;
        let (needed, spare) = (needed.clamp(1, MOST_STEPS), (SPARE_LOAD / load.max(1)) as u32);
        let fitting = spare.clamp(needed, (needed * MOST_SPARE).min(MOST_STEPS));
        let steps = settings.physics_steps.map_or(fitting, |steps| steps.0);
        Self { unit, gravity, steps, passes: (spare / steps).clamp(1, MOST_SPARE) }
    }

    pub fn seconds_per_step(self) -> f32 {
        1.0 / (TICKS_PER_SECOND as f32 * self.steps as f32)
    }

    /// The speed gained by a fall of half a unit, in units a second.
    fn pace(self) -> f32 {
        (self.gravity / self.unit).sqrt()
    }

    /// In units a second. Without gravity, only what stands quite still sleeps.
    pub fn sleep_speed(self) -> f32 {
        (SLEEP_SPEED * self.pace()).max(1e-7)
    }

    pub fn parameters(self) -> IntegrationParameters {
        let usual = IntegrationParameters::default();
        // Shorter steps can bear stiffer contacts.
        let stiffened = |it: SpringCoefficients<f32>| SpringCoefficients {
            natural_frequency: it.natural_frequency * self.steps as f32,
            damping_ratio: it.damping_ratio * self.steps as f32,
        };
        IntegrationParameters {
            dt: self.seconds_per_step(),
            length_unit: self.unit,
            contact_softness: stiffened(usual.contact_softness),
            static_contact_softness: stiffened(usual.static_contact_softness),
            normalized_max_corrective_velocity: self.pace().max(usual.normalized_max_corrective_velocity),
            normalized_max_linear_velocity: 1e6,
            normalized_contact_recycle_distance: usual.normalized_contact_recycle_distance / self.steps as f32,
            warmstart_joints: true,
            num_internal_pgs_iterations: self.passes as usize,
            num_internal_stabilization_iterations: self.passes as usize,
            ..usual
        }
    }
}
