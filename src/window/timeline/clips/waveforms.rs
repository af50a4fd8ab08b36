//! The waveforms of the clips that have been in sight, worked out on another thread.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;

use crate::audio::{Sound, Soundtrack, Waveform};

/// A waveform so far, and whether that is all of it.
type Progress = Mutex<(Arc<Waveform>, bool)>;
type Job = (Waveform, Weak<Progress>);

#[derive(Default)]
pub struct Waveforms {
    known: HashMap<Sound, Arc<Progress>>,
    /// The way to the thread, which starts with the first job.
    jobs: Option<Sender<Job>>,
}

impl Waveforms {
    /// As much of a sound's waveform as is ready, and whether that is all of it.
    pub fn of(&mut self, sound: &Sound) -> (Arc<Waveform>, bool) {
        let progress = self.known.entry(sound.clone()).or_insert_with(|| {
            let progress = Arc::new(Mutex::new((Arc::new(Waveform::new(sound)), false)));
            let jobs = self.jobs.get_or_insert_with(|| {
                let (jobs, inbox) = mpsc::channel();
                // Without the thread, clips are drawn as plain bars.
                std::thread::Builder::new().name("waveforms".into()).spawn(move || work(&inbox)).ok();
                jobs
            });
            jobs.send((Waveform::new(sound), Arc::downgrade(&progress))).ok();
            progress
        });
        progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Forgets the waveforms of other sounds, and stops the work on them.
    pub fn keep_only(&mut self, soundtrack: &Soundtrack) {
        let files = soundtrack.files();
        self.known.retain(|sound, _| files.contains(sound));
    }
}

/// The jobs take turns, so that a short sound does not wait for a long one.
fn work(inbox: &Receiver<Job>) {
    let mut jobs = VecDeque::new();
    while let Some((mut waveform, progress)) =
        inbox.try_recv().ok().or_else(|| jobs.pop_front()).or_else(|| inbox.recv().ok())
    {
        let Some(shared) = progress.upgrade() else { continue };
        let has_more = waveform.advance();
        *shared.lock().unwrap_or_else(PoisonError::into_inner) = (Arc::new(waveform.clone()), !has_more);
        jobs.extend(has_more.then_some((waveform, progress)));
    }
}
