mod engine {
    pub struct Mixer(pub u64);

    impl Mixer {
        #[inline(always)]
        fn step(&mut self) {
            self.0 = (self.0 ^ (self.0 >> 7)).wrapping_mul(0x9e3779b97f4a7c15); // line: step
        }

        #[inline(never)]
        pub fn churn(&mut self, turns: u64) {
            for _ in 0..turns {
                self.step(); // line: churn
            }
        }
    }
}

fn main() {
    let mut mixer = engine::Mixer(std::env::args().count() as u64);
    mixer.churn(150_000_000 + mixer.0);
    println!("{}", mixer.0);
}
