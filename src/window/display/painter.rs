//! egui's renderer, which draws the interface over the picture.

use std::cell::LazyCell;
use std::sync::mpsc;

use crate::render::Workers;
use crate::viewing::canvas::Canvas;

/// `None` if the device failed while it was being made.
pub type Painter = LazyCell<Option<egui_wgpu::Renderer>, Box<dyn FnOnce() -> Option<egui_wgpu::Renderer>>>;

/// Makes egui's renderer: on `workers` if given, alongside the scene's pipelines, or else when it is first needed.
pub fn painter(canvas: &Canvas, workers: Option<&Workers>) -> Painter {
    let (gpu, format) = (canvas.gpu().clone(), canvas.format());
    let workers = workers.filter(|_| gpu.builds_in_parallel());
    let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
    let make = move || gpu.unless_it_fails(|| egui_wgpu::Renderer::new(&gpu.device, format, options));
    let Some(workers) = workers else { return LazyCell::new(Box::new(make)) };
    let (sender, made) = mpsc::channel();
    workers(Box::pin(async move { drop(sender.send(make())) }));
    LazyCell::new(Box::new(move || made.recv().ok().flatten()))
}
