// The API's JSON, as docs/serve.md describes it.

type Point = [number, number];
type Box = [left: number, top: number, width: number, height: number];
type Keypoint = [x: number, y: number, score: number];

interface Zone { name: string; kind: string; points: Point[]; fixed?: boolean }

interface Person { id: number; posture: string; care?: string; fallen: boolean; pose?: string; zones?: string[] }

interface Camera {
  id: string;
  name: string;
  key: string;
  online: boolean;
  problem?: string;
  size?: Point;
  pixels: boolean;
  zones: Zone[];
  people: Person[] | null;
}

interface Silhouette extends Person { box: Box; rects: number[]; keypoints?: Keypoint[] }

interface View { camera: string; time: number; grid: Point; figures: Silhouette[]; picture?: string }

interface ServiceEvent {
  id: number;
  time: string;
  type: string;
  camera?: string;
  camera_key?: string;
  zones?: string[];
  box?: Box;
  alert?: number;
  ends?: boolean;
  title: string;
  message: string;
}

interface Destination {
  id: string;
  name: string;
  service: string;
  escalation: boolean;
  fixed: boolean;
  problem?: string;
  last_delivery?: string;
  last_test?: number;
}

interface Status { version: string; time: string; cameras: Camera[]; alerts: ServiceEvent[]; problems: string[]; destinations: Destination[]; demo?: boolean }

interface Replay { at: number; frames: View[]; outline: string | null; zones: Zone[] }

interface ActivityBucket { start: string; camera: string; seconds: Record<string, number>; care: Record<string, number> }

interface CameraSettings { id: string; name: string; address: string; rotate: number; fixed: boolean }

interface AlertSettings {
  escalate_after: number;
  inactive_after: number;
  night_from: string;
  night_until: string;
  time_zone: string;
  left_bed: boolean;
  return_within: number;
}

interface Settings {
  cameras: CameraSettings[];
  alerts: AlertSettings;
  fixed_alerts: { escalate_after: boolean; inactive_after: boolean; night: boolean };
  accepts_secrets: boolean;
  https: boolean;
}

interface Probe { size: Point; fps: number; outline: string; advice: string[] }
