//! A project with one file of each kind. Each colours its own swatch, so a picture tells which
//! version of every file is playing. Beside the swatches a rotor turns.

use std::path::PathBuf;

use glam::{UVec2, Vec2, uvec2, vec2};
use image::RgbaImage;

use crate::support::{Project, Rgb, color_at, is_near, repository};

/// A unit is 32 pixels.
pub const SIZE: UVec2 = uvec2(384, 64);
pub const SCENE: &str = "work/scene.ron";
/// The rotor's greatest speed, in degrees a second. Each version of the script gives it another.
pub const TOP_SPEED: f32 = 6.0;

const COLORS: [Rgb; 6] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [0, 255, 255], [255, 0, 255]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scene,
    Include,
    Script,
    Import,
    Shader,
    ShaderInclude,
    BuiltInShader,
    Texture,
    Mesh,
    Table,
}

pub const KINDS: [Kind; 10] = {
    use Kind::*;
    [Scene, Include, Script, Import, Shader, ShaderInclude, BuiltInShader, Texture, Mesh, Table]
};

/// A version for each of [`KINDS`].
pub type Versions = [u32; KINDS.len()];

const SCENE_TEXT: &str = r#"Scene(
    camera: (position: (5.5, 0, 10), look_at: (5.5, 0, 0), orthographic: 2),
    background: "black",
    include: ["parts.ron"],
    data: {"paints": "paints.csv"},
    nodes: [
        (position: (0, 0, 0), shape: Box(), material: Unlit(color: "HEX")),
        (position: (1, 0, 0), shape: Box(), material: "included"),
        (position: (2, 0, 0), shape: Box(), material: Unlit(), name: "script"),
        (position: (3, 0, 0), shape: Box(), material: Unlit(), name: "import"),
        (position: (4, 0, 0), shape: Box(), material: Shader(path: "own.wgsl")),
        (position: (5, 0, 0), shape: Box(), material: Shader(path: "including.wgsl")),
        (position: (6, 0, 0), shape: Box(), material: Phong()),
        (position: (7, 0, 0), shape: Box(), material: Unlit(texture: "art/paint.png")),
        (position: (8, 0, 0), model: "art/square.ply", material: Unlit()),
        (position: (9, 0, 0), shape: Box(), material: Unlit(), name: "table"),
        (position: (10.5, 0, 0), name: "rotor", children: [
            (position: (0.7, 0, 0), shape: Sphere(radius: 0.2SERIAL), material: Unlit(color: "white")),
        ]),
    ],
    scripts: ["main.rhai", "importing.rhai"],
)
"#;

const SCRIPT_TEXT: &str = r#"let angle = 0.0;
fn tick(t, dt) {
    angle += SPEED.SERIAL * dt;
    scene["rotor"].rotation.z = angle;
    scene["script"].color = "HEX";
}
"#;

const MESH_TEXT: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z
property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices
end_header\n-0.5 -0.5 0.SERIAL LEVELS\n0.5 -0.5 0 LEVELS\n0.5 0.5 0 LEVELS\n-0.5 0.5 0 LEVELS\n4 0 1 2 3\n";

/// The files that are never saved again.
const USERS: [(&str, &str); 2] = [
    (
        "work/importing.rhai",
        r#"import "tint.rhai" as tint;
        fn tick(t, dt) { scene["import"].color = tint::paint(); scene["table"].color = data.paints[0].paint; }"#,
    ),
    ("work/including.wgsl", "#include \"tint.wgsl\"\nfn shade(in: Fragment) -> vec4f { return vec4f(tint(), 1.0); }"),
];

impl Kind {
    pub fn file(self) -> &'static str {
        match self {
            Self::Scene => SCENE,
            Self::Include => "work/parts.ron",
            Self::Script => "work/main.rhai",
            Self::Import => "work/tint.rhai",
            Self::Shader => "work/own.wgsl",
            Self::ShaderInclude => "work/tint.wgsl",
            Self::BuiltInShader => "work/shaders/builtin/phong.wgsl",
            Self::Texture => "work/art/paint.png",
            Self::Mesh => "work/art/square.ply",
            Self::Table => "work/paints.csv",
        }
    }

    pub fn file_name(self) -> &'static str {
        self.file().rsplit('/').next().unwrap()
    }

    /// No two versions are alike, so no cache has seen one before, and all have the same length.
    pub fn content(self, version: u32) -> Vec<u8> {
        let color = color_of(version);
        let template = match self {
            Self::Scene => SCENE_TEXT.into(),
            Self::Include => "Scene(materials: {\"included\": Unlit(color: \"HEX\")}) // SERIAL\n".into(),
            Self::Script => SCRIPT_TEXT.into(),
            Self::Import => "fn paint() { \"HEX\" } // SERIAL\n".into(),
            Self::Shader => "fn shade(in: Fragment) -> vec4f { return vec4f(VECTOR, 1.0); }\n".into(),
            Self::ShaderInclude => "fn tint() -> vec3f { return VECTOR; }\n".into(),
            Self::BuiltInShader => {
                let mut text = std::fs::read_to_string(repository("shaders/builtin/phong.wgsl")).unwrap();
                let function = text.find("fn phong_color(").unwrap();
                text.insert_str(function + text[function..].find('{').unwrap() + 1, "if true { return VECTOR; }");
                text
            }
            Self::Texture => return texture(version),
            Self::Mesh => MESH_TEXT.into(),
            Self::Table => "paint,serial\nHEX,1SERIAL\n".into(),
        };
        let [red, green, blue] = color;
        let [x, y, z] = color.map(|level| level / 255);
        template
            .replace("HEX", &format!("#{red:02x}{green:02x}{blue:02x}"))
            .replace("LEVELS", &format!("{red:3} {green:3} {blue:3}"))
            .replace("VECTOR", &format!("vec3f({x}.0, {y}.0, {z}.0) + 0.SERIAL"))
            .replace("SERIAL", &format!("{version:08}"))
            .replace("SPEED", ["1", "3", "5"][version as usize % 3])
            .into_bytes()
    }

    pub fn broken_content(self, version: u32) -> Vec<u8> {
        let content = self.content(version);
        match self {
            Self::Texture => content[..60].to_vec(),
            Self::Mesh => content[..content.len() - 30].to_vec(),
            _ => [&content[..], b"@, (, oops\n"].concat(),
        }
    }
}

fn color_of(version: u32) -> Rgb {
    COLORS[version as usize % COLORS.len()]
}

fn texture(version: u32) -> Vec<u8> {
    let [red, green, blue] = color_of(version);
    let mut picture = RgbaImage::from_pixel(32, 32, [red, green, blue, 255].into());
    picture.put_pixel(0, 0, (version | 0xff00_0000).to_le_bytes().into());
    let mut file = Vec::new();
    picture.write_to(&mut std::io::Cursor::new(&mut file), image::ImageFormat::Png).unwrap();
    assert!(file.len() < 2000);
    file.resize(2000, b'\n');
    file
}

pub struct Kit {
    pub project: Project,
}

impl Kit {
    /// With every file at version 0.
    pub fn new() -> Self {
        let kit = Self { project: Project::new(&[]) };
        kit.write_all(0);
        kit
    }

    pub fn write_all(&self, version: u32) {
        self.write_users();
        KINDS.iter().for_each(|&kind| self.write(kind, version));
    }

    pub fn write_users(&self) {
        USERS.iter().for_each(|(name, text)| self.project.write(name, text));
    }

    pub fn write(&self, kind: Kind, version: u32) {
        self.project.write(kind.file(), kind.content(version));
    }

    pub fn path(&self, kind: Kind) -> PathBuf {
        self.project.path(kind.file())
    }
}

pub fn shows(picture: &RgbaImage, kind: Kind, version: u32) -> bool {
    is_near(color_at(picture, 16 + 32 * kind as u32, 32), color_of(version), 2)
}

/// The error names the swatches that show something else.
pub fn shows_all(picture: &RgbaImage, versions: Versions) -> Result<(), String> {
    let wrong: Vec<_> = KINDS.into_iter().filter(|&kind| !shows(picture, kind, versions[kind as usize])).collect();
    if wrong.is_empty() { Ok(()) } else { Err(format!("{wrong:?} to show their part of {versions:?}")) }
}

/// Anticlockwise from the right. `None` if the rotor is not in the picture.
pub fn rotor_degrees(picture: &RgbaImage) -> Option<f32> {
    let lit = picture.enumerate_pixels().filter(|(x, _, pixel)| *x > 320 && pixel[0] > 128);
    let sum: Vec2 = lit.map(|(x, y, _)| vec2(x as f32 - 351.5, 31.5 - y as f32)).sum();
    (sum != Vec2::ZERO).then(|| sum.to_angle().to_degrees())
}
